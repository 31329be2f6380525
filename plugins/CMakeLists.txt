# Each folder is a plugin with a switch. One that is off is not entered, so nothing is sought for it.
bnnopt_find_subfolders(names)
foreach(name IN LISTS names)
  string(TOUPPER BNNOPT_PLUGIN_${name} switch)
  option(${switch} "Build the ${name} plugin" ${BNNOPT_PLUGINS_BY_DEFAULT})
  if(${switch})
    add_subdirectory(${name})
  else()
    # The loader would still find the module of an earlier build.
    foreach(folder IN LISTS BNNOPT_LIBRARY_FOLDERS)
      file(REMOVE ${folder}/${BNNOPT_PLUGIN_FOLDER}/${name}.so)
    endforeach()
  endif()
endforeach()
