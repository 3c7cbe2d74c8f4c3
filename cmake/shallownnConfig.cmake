# Defines shallownn::shallownn (shared) and shallownn::shallownn_static.
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/shallownnTargets.cmake)
