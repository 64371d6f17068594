rt_library(rt_import FOLDERS assets course gltf mesh model obj ply scn stl studio text
           LINKS rt_scene rt_codecs PACKAGES libcjson expat)
rt_add_subfolders()
