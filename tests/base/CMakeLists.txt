add_library(test_watch OBJECT watch.c)
target_link_libraries(test_watch PUBLIC test_specimens)
foreach(function calloc malloc free pthread_create pthread_join pthread_tryjoin_np
                 pthread_mutex_lock)
  target_link_options(test_watch INTERFACE LINKER:--wrap=${function})
endforeach()

target_link_libraries(test_base_allocation PRIVATE test_watch test_folder)
target_link_libraries(test_base_team PRIVATE test_watch)
