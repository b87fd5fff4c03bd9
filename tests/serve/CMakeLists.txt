skein_tests(serve skein_serve)
skein_python_tests()

set(viewer ${PROJECT_SOURCE_DIR}/viewer)
add_test(NAME serve/page_tools WORKING_DIRECTORY ${viewer}
  COMMAND sh -c "npm ls >/dev/null 2>&1 || npm ci --ignore-scripts --no-audit --no-fund")
add_test(NAME serve/page WORKING_DIRECTORY ${viewer} COMMAND node --test test/page.test.js)
add_test(NAME serve/page_jobs WORKING_DIRECTORY ${viewer} COMMAND node --test test/jobs.test.js)
set_tests_properties(serve/page_tools PROPERTIES FIXTURES_SETUP page_tools)
set_tests_properties(serve/page serve/page_jobs PROPERTIES FIXTURES_REQUIRED page_tools TIMEOUT ${SKEIN_TEST_SECONDS}
  ENVIRONMENT SKEIN_BUILD=${PROJECT_BINARY_DIR})
