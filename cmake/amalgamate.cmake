# Writes all the C++ headers as one file: cmake -Doutput=perfscope.hpp -P cmake/amalgamate.cmake
#
# Pasting a header where it is first included goes wrong if that is under an #if. So the file has
# two halves. The first repeats each header's directives, includers first, with every #include of
# another turned into a #define that asks for it. The second holds each header that was asked for.

cmake_minimum_required(VERSION 3.21)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
if(NOT output)
  message(FATAL_ERROR "Say where to write the header: cmake -Doutput=<file> -P amalgamate.cmake")
endif()

# The real file behind an #include line of `includer`, never a forwarder.
function(resolve line includer result)
  cmake_path(GET includer PARENT_PATH folder)
  string(REGEX REPLACE "^#include .(.*).$" "\\1" name "${line}")
  if(line MATCHES "<perfscope/((backends|exporters)/.*)>")
    set(folder ${root})
    set(name ${CMAKE_MATCH_1})
  elseif(line MATCHES "<")
    set(folder ${root}/include)
  endif()
  cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY ${folder} NORMALIZE OUTPUT_VARIABLE path)
  set(${result} ${path} PARENT_SCOPE)
endfunction()

# include/perfscope/testing.hpp is asked for by PERFSCOPE_INCLUDE_TESTING_HPP.
function(macro_for path result)
  file(RELATIVE_PATH name ${root} ${path})
  string(REGEX REPLACE "^include/(perfscope/)?" "" name ${name})
  string(MAKE_C_IDENTIFIER PERFSCOPE_INCLUDE_${name} name)
  string(TOUPPER ${name} name)
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# The text of `path`, with requests in place of its includes, whose headers are added first.
function(read_with_requests path result)
  file(READ ${path} text)
  string(REGEX MATCHALL "#include (<perfscope[^>]*>|\"[^\"]*\")" lines "${text}")
  foreach(line IN LISTS lines)
    resolve(${line} ${path} included)
    if(included MATCHES "_macros\\.inc$")  # These go around the whole file instead.
      set(replacement "")
    elseif(included MATCHES "\\.inc$")  # Text for the middle of a file, perhaps of several.
      read_with_requests(${included} replacement)
    else()
      add_header(${included})
      macro_for(${included} macro)
      set(replacement "#define ${macro}")
    endif()
    string(REPLACE "\n${line}" "\n${replacement}" text "${text}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(keep_directives text result)
  string(ASCII 1 mark)
  string(REGEX REPLACE "\\\\\n" "" text "\n${text}")
  string(REGEX REPLACE "\n(#(if|el|endif|include|define PERFSCOPE_INCLUDE_))" "\n${mark}\\1" text "${text}")
  string(REGEX MATCHALL "${mark}[^\n/]*(/[^\n/]+)*" lines "${text}")
  string(REPLACE "${mark}" "" lines "${lines}")
  list(JOIN lines "\n" text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(add_header path)
  macro_for(${path} macro)
  get_property(seen GLOBAL PROPERTY ${macro} SET)
  if(seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY ${macro} ON)

  read_with_requests(${path} text)
  keep_directives("${text}" directives)
  get_property(requests GLOBAL PROPERTY requests)
  set_property(GLOBAL PROPERTY requests "#ifdef ${macro}\n${directives}\n#endif\n${requests}")
  string(REGEX REPLACE "#define PERFSCOPE_INCLUDE_[A-Z0-9_]*[^\n]*\n" "" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY bodies "\n#ifdef ${macro}\n${text}#endif\n")
endfunction()

file(GLOB public_headers ${root}/include/*.hpp ${root}/include/perfscope/*.hpp)
foreach(header IN LISTS public_headers)
  add_header(${header})
endforeach()

file(READ ${root}/include/perfscope/detail/base/hide_macros.inc hide_macros)
file(READ ${root}/include/perfscope/detail/base/restore_macros.inc restore_macros)
get_property(requests GLOBAL PROPERTY requests)
get_property(bodies GLOBAL PROPERTY bodies)
file(WRITE ${output} "\
// perfscope as one header. It is generated: edit the sources instead.
// For <perfscope/testing.hpp>, define PERFSCOPE_INCLUDE_TESTING_HPP first, and so on.

#define PERFSCOPE_INCLUDE_PERFSCOPE_HPP
${hide_macros}${requests}${bodies}${restore_macros}")
