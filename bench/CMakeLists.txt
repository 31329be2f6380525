bnnopt_add_subfolders()
