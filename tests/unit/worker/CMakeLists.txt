rt_add_subfolders()
