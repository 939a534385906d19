# Builds the site in the folder SITE. It fails on a dead link.
cmake_minimum_required(VERSION 3.25)
set(needs "MkDocs Material and jieba. Install them with: pip install mkdocs-material jieba")
find_program(mkdocs mkdocs)
if(NOT mkdocs)
  message(FATAL_ERROR "The site needs ${needs}")
endif()

set(ENV{NO_MKDOCS_2_WARNING} 1) # The theme requires MkDocs 1, so its notice about MkDocs 2 does not apply.
execute_process(COMMAND ${mkdocs} build --config-file ${CMAKE_CURRENT_LIST_DIR}/mkdocs.yml --site-dir ${SITE}
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The site was not built. If the error above names a theme or a module, it needs ${needs}")
endif()
message("To read the site, run this and open http://localhost:8000\n  python3 -m http.server -b localhost -d \"${SITE}\"")
