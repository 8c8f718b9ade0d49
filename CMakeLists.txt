cmake_minimum_required(VERSION 3.20)
project(twmhar_ros)

option(TWMHAR_MESSAGES_ONLY "Build only the messages and the client" $ENV{TWMHAR_MESSAGES_ONLY})

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(nav_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages}
  DEPENDENCIES action_msgs builtin_interfaces geometry_msgs nav_msgs std_msgs)

# The generated messages own the Python package and its __init__.py; the source is added to it.
ament_get_python_install_dir(python_dir)
set(package_dir "${python_dir}/${PROJECT_NAME}")
if(TWMHAR_MESSAGES_ONLY)
  set(sources nodes/__init__.py nodes/client.py nodes/qos.py)
else()
  file(GLOB_RECURSE sources RELATIVE "${PROJECT_SOURCE_DIR}/${PROJECT_NAME}" CONFIGURE_DEPENDS
    ${PROJECT_NAME}/*)
  list(FILTER sources EXCLUDE REGEX __pycache__)
  list(REMOVE_ITEM sources __init__.py)

  foreach(program radar_driver heatmap_imaging rhacnet_inference mocap_sync natnet_client
      search composed view wait_for_system)
    configure_file(scripts/node.in "programs/${program}" @ONLY
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    install(PROGRAMS "${PROJECT_BINARY_DIR}/programs/${program}" DESTINATION lib/${PROJECT_NAME})
  endforeach()
  install(PROGRAMS scripts/twmhar DESTINATION bin)
  install(DIRECTORY config launch urdf DESTINATION share/${PROJECT_NAME}
    PATTERN __pycache__ EXCLUDE)
endif()
foreach(source ${sources})
  get_filename_component(folder "${source}" DIRECTORY)
  get_filename_component(real_source "${PROJECT_NAME}/${source}" REALPATH)
  install(FILES "${real_source}" DESTINATION "${package_dir}/${folder}")
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
