rt_library(rt_import FOLDERS assets course mesh ply scn studio text LINKS rt_scene rt_codecs PACKAGES libcjson expat)
rt_add_subfolders()
