rt_library(rt_import FOLDERS assets blend course gltf mesh model obj ply scn stl studio text
           LINKS rt_scene rt_codecs PACKAGES libcjson expat libzstd)
rt_add_subfolders()
