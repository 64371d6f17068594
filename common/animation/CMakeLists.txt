rt_library(rt_animation LINKS rt_scene)
