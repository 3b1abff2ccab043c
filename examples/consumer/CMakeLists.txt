cmake_minimum_required(VERSION 3.16)
project(demo C)

add_library(fields STATIC src/gen/aes.c src/gen/gf64.c)
target_include_directories(fields PUBLIC src/gen)
target_compile_features(fields PRIVATE c_std_11)

add_executable(demo src/main.c)
target_link_libraries(demo PRIVATE fields)

enable_testing()
add_test(NAME demo COMMAND demo)

# The generated files are committed, so only these two targets need itgen.
find_program(ITGEN itgen)
if(ITGEN)
  set(MANIFEST "${PROJECT_SOURCE_DIR}/itgen.toml")
  add_custom_target(regen COMMAND "${ITGEN}" regen "${MANIFEST}" VERBATIM)
  add_custom_target(regen-check COMMAND "${ITGEN}" regen --check "${MANIFEST}" VERBATIM)
endif()
