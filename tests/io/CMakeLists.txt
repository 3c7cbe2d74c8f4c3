add_library(test_folder STATIC folder.c)
target_link_libraries(test_folder PUBLIC test_specimens)

foreach(name damage disk format golden round_trip)
  target_link_libraries(test_io_${name} PRIVATE test_folder)
endforeach()
target_link_libraries(test_io_damage PRIVATE fuzz_targets)
target_link_options(test_io_disk PRIVATE LINKER:--wrap=write,--wrap=fsync,--wrap=linkat)
target_sources(test_io_format PRIVATE plain_reader.c)
