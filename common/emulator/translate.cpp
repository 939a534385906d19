// translate FROM TO [--simulate] [SIZE...]
// Copies a CUDA source file, and rewrites the parts that a macro cannot turn into plain C++:
// launches, shared memory, inline PTX, and calls to the host's clocks. Every line keeps its number,
// so compiler messages refer to the original file. Code that cannot be rewritten becomes an #error,
// which stops only the programs that use the file.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

#include "source.hpp"

namespace {

using emulator::Source;

// Finds the start of the function or kernel expression that ends at `end`. The expression can be
// a::kernel<3>, kernels[i], (*pointer) and so on.
std::size_t callee_start(const Source& source, std::size_t end) {
  const std::string& code = source.code();
  for (std::size_t at = source.skip_back(end); at > 0;) {
    const char last = code[at - 1];
    if (last == ']' || last == '>' || last == ')') {
      at = source.opening(at - 1);
      const bool is_call = at > 0 && (Source::in_word(code[at - 1]) || code[at - 1] == '>');
      if (last == ')' && !is_call) return at;
      at = source.skip_back(at);
      continue;
    }
    if (!Source::in_word(last)) break;
    while (at > 0 && Source::in_word(code[at - 1])) --at;
    const std::size_t before = source.skip_back(at);
    const std::string link = code.substr(before < 2 ? 0 : before - 2, 2);
    if (link == "::" &&
        (before < 3 || (!Source::in_word(code[before - 3]) && code[before - 3] != '>'))) {
      return before - 2;
    }
    if (link != "::" && link != "->" && !link.ends_with('.')) return at;
    at = source.skip_back(before - (link.ends_with('.') ? 1 : 2));
  }
  source.refuse(end, "find the kernel of this launch. Put it in a variable first");
}

void rewrite_launches(Source& source) {
  const std::string& code = source.code();
  for (std::size_t at = code.find("<<"); at != Source::none; at = code.find("<<", at + 2)) {
    const std::size_t third = source.skip(at + 2);  // Visual Studio writes << < and >> >.
    if (code[third] != '<') continue;
    const std::size_t start = callee_start(source, at);
    const std::string kernel = code.substr(start, at - start);
    if (source.word_at(start) == "operator") continue;

    std::size_t end = third + 1;
    const auto closes = [&] {
      return code.compare(end, 2, ">>") == 0 && code[source.skip(end + 2)] == '>' &&
             code[source.skip(source.skip(end + 2) + 1)] == '(';
    };
    while (end < code.size() && code[end] != ';' && !closes()) end = source.next(end);
    if (!closes()) source.refuse(at, "find the >>>( of this launch");

    const bool is_name = kernel.substr(0, kernel.find('<')).find_first_of("[(.-") == Source::none;
    source.replace(start, start, is_name ? "STOPWATCH_LAUNCH((" : "STOPWATCH_LAUNCH_POINTER((");
    source.replace(at, third + 1, "), ");
    source.replace(end, source.skip(end + 2) + 1, ")");
  }
}

// The names that a declaration declares: a and b in `Tile<4, 8> a[2], b;`.
std::vector<std::string> names_in(const Source& source, std::size_t from, std::size_t semicolon) {
  std::vector<std::string> names(1);
  for (std::size_t at = from; at < semicolon;) {
    const std::string word = source.word_at(at);
    if (!word.empty() && source.code()[source.skip(at + word.size())] != '(') names.back() = word;
    if (source.code()[at] == ',') names.emplace_back();
    at = word.empty() ? source.next(at, true) : at + word.size();
  }
  return names;
}

struct Specifiers {
  std::size_t start, type;  // The start of the specifiers, and the start of the type.
  bool is_dynamic;
  std::string alignment;
};

// `extern` or `static` can stand on either side of __shared__, and an alignment after them.
Specifiers specifiers_around(const Source& source, std::size_t at) {
  const std::string& code = source.code();
  std::size_t start = at, type = at;
  bool is_dynamic = false;
  for (const std::string_view storage : {"extern", "static"}) {
    const std::size_t end = source.skip_back(at);
    if (std::string_view(code).substr(0, end).ends_with(storage))
      type = start = end - storage.size();
  }
  std::string alignment;
  for (std::string word; word = source.word_at(type), !word.empty(); type = source.skip(type)) {
    if (word == "alignas" || word == "__align__") {
      const std::size_t end = source.next(source.skip(type + word.size()));
      alignment = code.substr(type, end - type) + " ";
      type = end;
    } else if (word == "__shared__" || word == "extern" || word == "static") {
      is_dynamic = is_dynamic || word == "extern";
      type += word.size();
    } else {
      break;
    }
  }
  return {start, type, is_dynamic, alignment};
}

void rewrite_shared(Source& source, std::size_t at) {
  const std::string& code = source.code();
  if (source.is_in_macro(at)) source.refuse(at, "see __shared__ inside a macro");

  const auto [start, type, is_dynamic, alignment] = specifiers_around(source, at);
  std::size_t end = type;
  while (end < code.size() && code[end] != ';') end = source.next(end);
  const std::vector<std::string> names = names_in(source, type, end);
  const auto is_no_name = [](const std::string& name) {
    return name.empty() || name == "union" || name == "struct";
  };
  if (end == code.size() || std::ranges::any_of(names, is_no_name)) {
    source.refuse(at, "find the name of this variable. Write __shared__ Type name;");
  }

  if (!is_dynamic) {
    source.replace(start, type, alignment + "static ");
    const std::string macro =
        source.is_in_function(at) ? " STOPWATCH_SHARED(" : " STOPWATCH_OUTER_SHARED(";
    for (const std::string& name : names) source.replace(end + 1, end + 1, macro + name + ");");
    return;
  }
  const std::size_t brackets = code.find("[]", type);
  if (names.size() > 1 || brackets > end)
    source.refuse(at, "read this. Write extern __shared__ T name[];");
  const std::size_t name = code.rfind(names[0], brackets);
  source.replace(start, type, "static auto* const " + names[0] + " = reinterpret_cast<");
  source.replace(name, brackets + 2, "(*)");
  source.replace(end, end, ">(::emulator::dynamic_shared)");
}

// asm("text" : "=r"(x) : "r"(y) : "memory") becomes matrix_ptx("text", {ptx_output(x), ...}).
void rewrite_matrix_ptx(Source& source, std::size_t at, std::size_t open, std::size_t close) {
  const std::string& code = source.code();
  source.replace(at, open, "::emulator::matrix_ptx");
  std::size_t done = code.find(':', open);
  std::string separator = ", {";
  while (code.find('(', done) < close) {
    const std::size_t operand = code.find('(', done);
    const bool is_output = source.text().substr(operand - 4, 4).find_first_of("=+") != Source::none;
    source.replace(done, operand,
                   separator + "::emulator::ptx_" + (is_output ? "output" : "input"));
    done = source.next(operand);
    separator = ", ";
  }
  source.replace(done, close, "}");
}

void rewrite_ptx(Source& source, std::size_t at) {
  const std::size_t open = source.code().find('(', at), end = source.next(open);
  const std::string ptx = source.text().substr(source.skip(open + 1), end - source.skip(open + 1));
  if (ptx.starts_with("\"ldmatrix.") || ptx.starts_with("\"mma.")) {
    return rewrite_matrix_ptx(source, at, open, end - 1);
  }
  if (ptx.find("%globaltimer") == Source::none) return source.replace(at, open, "STOPWATCH_PTX");
  source.replace(at, source.code().find('(', open + 1), "::emulator::read_global_timer(");
}

struct Call {
  std::size_t start, name, open, end;  // In a::f(x): the a, the f, the (, and after the ).
  bool has_arguments;
};

// The calls of a free or static function. Member calls and declarations are left out.
std::vector<Call> calls_of(const Source& source, const std::string& function) {
  const std::string& code = source.code();
  std::vector<Call> calls;
  for (const std::size_t name : source.places_of(function)) {
    const std::size_t open = source.skip(name + function.size());
    const std::string_view ahead = std::string_view(code).substr(0, source.skip_back(name));
    if (code[open] != '(' || ahead.ends_with('.') || ahead.ends_with("->")) continue;
    const std::size_t start = callee_start(source, open);
    std::size_t before = source.skip_back(start);
    while (before > 0 && Source::in_word(code[before - 1])) --before;
    const std::string word = before < source.skip_back(start) ? source.word_at(before) : "";
    const bool follows_a_type = !word.empty() && word != "return" && word != "else" &&
                                word != "do" && !source.is_in_macro(before);
    if (follows_a_type) continue;
    calls.push_back({start, name, open, source.next(open), code[source.skip(open + 1)] != ')'});
  }
  return calls;
}

// Redirects the host's clocks to host_clocks.hpp. Returns whether the source uses any.
bool rewrite_clocks(Source& source) {
  bool found = false;
  const auto wrap = [&](const Call& call, const std::string& opening) {
    source.replace(call.start, call.start, opening);
    source.replace(call.end, call.end, ")");
    found = true;
  };
  for (const Call& call : calls_of(source, "now")) {
    if (call.start < call.name && !call.has_arguments) wrap(call, " ::emulator::host::now(");
  }
  for (const std::string name :
       {"clock", "clock_gettime", "gettimeofday", "sleep_for", "sleep_until", "usleep"}) {
    for (const Call& call : calls_of(source, name)) {
      if (name == "clock" && call.has_arguments) continue;
      source.replace(call.start, call.open, " ::emulator::host::" + name);
      found = true;
    }
  }
  for (const std::string name :
       {"GetTickCount", "GetTickCount64", "QueryPerformanceCounter", "Sleep", "__rdtsc",
        "mach_absolute_time", "nanosleep", "omp_get_wtime", "timespec_get"}) {
    for (const Call& call : calls_of(source, name)) {
      wrap(call, "(::emulator::host::require_real_time(\"" + name + "\"), ");
    }
  }
  return found;
}

// A size such as `rows = 100` replaces the value of that constant. In a simulation it is only a
// limit, so that a reader can change the constant.
void rewrite_size(Source& source, const std::string& size, bool is_limit) {
  const std::string& code = source.code();
  const std::string name = size.substr(0, size.find(' ')), value = size.substr(size.find('=') + 1);
  const std::vector<std::size_t> places = source.places_of(name);
  const std::size_t at = places.empty() ? 0 : source.skip(places[0] + name.size());
  if (code[at] != '=') source.refuse(0, "find the constant " + name + ". Keep its name");
  const auto end_at = [&](std::string_view marks) {
    std::size_t end = at;
    while (end < code.size() && marks.find(code[end]) == Source::none) end = source.next(end);
    return end;
  };
  const std::size_t end = end_at(",;"), after = end_at(";") + 1;
  if (!is_limit) return source.replace(at + 1, end, value);
  source.replace(at + 1, at + 1, " ::emulator::at_most(");
  source.replace(end, end, "," + value + ")");
  if (value == " NAN") return;  // This hides a time that the simulation cannot know.
  std::string written = code.substr(at + 1, end - at - 1);
  std::ranges::replace(written, '\n', ' ');
  source.replace(after, after, " STOPWATCH_SIZE(" + name + "," + written + ");");
}

// Sends the output through simulation.hpp. Simulated times do not vary, so one sample is enough.
void rewrite_for_simulation(Source& source, bool is_timer) {
  for (const std::string name : {"printf", "fprintf"}) {
    for (const Call& call : calls_of(source, name)) {
      source.replace(call.start, call.open, " ::emulator::labeled_" + name);
    }
  }
  if (!is_timer) return;
  for (const std::string name : {"sampling_time{", "warm_up_time{"}) {
    const std::size_t at = source.code().find(name);
    if (at == Source::none) source.refuse(0, "find " + name + "}");
    source.replace(at + name.size(), source.code().find('}', at), "0");
  }
  rewrite_size(source, "fewest_samples = 1", false);
}

}  // namespace

int main(int argc, char** argv) try {
  std::ifstream from(argc > 2 ? argv[1] : "");
  if (!from) throw std::runtime_error("usage: translate FROM TO [--simulate] [SIZE...]");
  Source source(std::string(std::istreambuf_iterator<char>(from), {}));
  std::ofstream to(argv[2]);
  try {
    rewrite_launches(source);
    for (const std::size_t at : source.places_of("__shared__")) rewrite_shared(source, at);
    for (const std::size_t at : source.places_of("asm")) rewrite_ptx(source, at);
    const bool uses_clocks = rewrite_clocks(source);
    const bool is_timer = std::string_view(argv[1]).ends_with("/timer.cuh");
    const bool simulates = argc > 3 && std::string_view(argv[3]) == "--simulate";
    if (simulates) rewrite_for_simulation(source, is_timer);
    for (int k = simulates ? 4 : 3; k < argc; ++k) rewrite_size(source, argv[k], simulates);
    // timer.cuh hides its kernels from plain C++ compilers, but the emulator can run them.
    if (is_timer) {
      const std::size_t at = source.code().find("#ifdef __CUDACC__");
      source.replace(at, source.code().find('\n', at), "#if 1");
    }
    if (std::string_view(argv[1]).ends_with(".cu"))
      to << "#include <cuda_runtime.h>\n";  // As nvcc does.
    if (uses_clocks) to << "#include <host_clocks.hpp>\n";
    if (simulates) to << "#include <simulation.hpp>\n";
    to << "#line 1 \"" << argv[1] << "\"\n" << source.rewritten();
  } catch (const Source::Refusal& refusal) {
    to << "#line " << refusal.line << " \"" << argv[1] << "\"\n#error \"The emulator cannot "
       << refusal.what << "\"\n";
  }
  return to.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
