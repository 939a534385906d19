# The programs behind the targets check, exercise-NN, progress and sanitize.
foreach(name checks exercises sanitize)
  add_build_tool(run-${name} ${name}.cpp)
endforeach()
