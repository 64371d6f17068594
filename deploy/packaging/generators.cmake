# CPack reads this once for each kind of package.
include(${CMAKE_CURRENT_LIST_DIR}/owning_package.cmake)

if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "rtmaster queues jobs and assembles images, rtworker traces tiles, and rtctl
submits scenes, follows them and renders on one machine.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(on_demand_packages)
  foreach(library IN LISTS CPACK_RTFARM_ON_DEMAND_LIBRARIES)
    owning_package(package ${library})
    if(NOT package)
      message(FATAL_ERROR "${library} is not from a Debian package, so the .deb cannot depend on it")
    endif()
    list(APPEND on_demand_packages ${package})
  endforeach()
  list(JOIN on_demand_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
else()
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.cmake)
endif()
