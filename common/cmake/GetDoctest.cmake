# Copies doctest's header to FOLDER/doctest/doctest.h, from the first source that has it.
# It changes nothing outside FOLDER. PREFIXES lists where an installed copy may be.
cmake_minimum_required(VERSION 3.25)

set(commit 6804767ee637789db8a5cb281381cae98dc36906) # Release 2.5.2.
set(URL https://raw.githubusercontent.com/doctest/doctest/${commit}/doctest/doctest.h CACHE STRING "")
set(SHA256 1f2978b948f5958d5b6ee8dc16d8284317715d6e4fafb47956b1578198d19f66 CACHE STRING "")
set(work ${FOLDER}/download)

function(find_installed)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST from_environment)
  foreach(prefix IN LISTS from_environment PREFIXES ITEMS $ENV{CONDA_PREFIX})
    if(EXISTS ${prefix}/include/doctest/doctest.h)
      set(header ${prefix}/include/doctest/doctest.h)
      set(origin "installed at ${header}")
      return(PROPAGATE header origin)
    endif()
  endforeach()
endfunction()

function(download_release)
  file(DOWNLOAD ${URL} ${work}/doctest.h STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 20 TIMEOUT 60)
  list(POP_FRONT status code)
  if(NOT code EQUAL 0)
    message(STATUS "doctest: the download failed: ${status}")
    return()
  endif()
  file(SHA256 ${work}/doctest.h hash)
  if(NOT hash STREQUAL SHA256)
    message(STATUS "doctest: the download has the wrong hash, so it is not used")
    return()
  endif()
  set(header ${work}/doctest.h PARENT_SCOPE)
  set(origin "the pinned release" PARENT_SCOPE)
endfunction()

# apt uses private package lists and a private cache, so this needs no root and no earlier `apt-get update`.
# The system's update hooks are cleared, since they write outside those folders.
function(unpack_package)
  find_program(APT_GET apt-get)
  if(NOT APT_GET)
    return()
  endif()
  file(MAKE_DIRECTORY ${work}/lists/partial ${work}/cache/archives/partial)
  file(WRITE ${work}/apt.conf "Dir::State::Lists \"${work}/lists\";\nDir::Cache \"${work}/cache\";\n"
    "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n"
    "#clear APT::Update::Post-Invoke-Success;\n")
  set(quietly WORKING_DIRECTORY ${work} OUTPUT_QUIET ERROR_QUIET TIMEOUT 180)
  execute_process(COMMAND ${APT_GET} -c apt.conf update ${quietly})
  execute_process(COMMAND ${APT_GET} -c apt.conf download doctest-dev ${quietly})
  file(GLOB package ${work}/doctest-dev*.deb)
  execute_process(COMMAND dpkg-deb --extract ${package} unpacked ${quietly})
  if(EXISTS ${work}/unpacked/usr/include/doctest/doctest.h)
    set(header ${work}/unpacked/usr/include/doctest/doctest.h PARENT_SCOPE)
    set(origin "the package doctest-dev, unpacked into the build tree" PARENT_SCOPE)
  endif()
endfunction()

foreach(source find_installed download_release unpack_package)
  cmake_language(CALL ${source})
  if(header)
    message(STATUS "doctest: ${origin}")
    file(MAKE_DIRECTORY ${FOLDER}/doctest)
    file(COPY_FILE ${header} ${FOLDER}/doctest/doctest.h)
    break()
  endif()
endforeach()
file(REMOVE_RECURSE ${work})

if(NOT header)
  message(FATAL_ERROR "The checks need doctest, which is not installed and could not be fetched. "
    "Install doctest-dev (Debian, Ubuntu), doctest-devel (Fedora) or doctest (conda-forge, vcpkg) "
    "and run the same command again. The lessons build without it.")
endif()
