# Each file here is the libFuzzer target fuzz_NAME. They link only under the "fuzz" preset: see ./run.
function(skein_fuzzer name library)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE SKEIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

skein_fuzzer(commands skein_protocol)
skein_fuzzer(csv skein_data)
skein_fuzzer(map skein_space)
skein_fuzzer(recording skein_record)
skein_fuzzer(lua skein_syntax)
