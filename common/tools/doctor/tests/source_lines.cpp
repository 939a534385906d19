// Tests how the doctor finds out, from the source, which reads of a clock belong together.
#include <doctest/doctest.h>

#include <fstream>
#include <sstream>

#include "analysis/clock_pairs.hpp"
#include "places/statement.hpp"
#include "stopwatch/core/text.hpp"
#include "testing/scratch.hpp"

using namespace doctor;

namespace {

// Each read is the lines of its call stack. Returns the intervals, as in "0-1 2-3 ", by the reads'
// positions. A guess has a question mark.
std::string intervals_in(const std::string& source,
                         const std::vector<std::vector<std::uint64_t>>& stacks) {
  SourceLines lines;
  std::istringstream text(source);
  for (std::string line; std::getline(text, line);) lines.push_back(source::simplified(line));
  std::vector<Site> sites(1);
  std::vector<ClockRead> reads;
  std::map<std::vector<std::uint64_t>, std::size_t> reads_in_line;
  for (const auto& stack : stacks) {
    Site& site = sites.emplace_back();
    for (const std::uint64_t line : stack)
      site.frames.push_back({line, line == stack.back() ? "main" : "helper", "file"});
    site.use = clock_use(site.frames, reads_in_line[stack]++,
                         [&](auto&) -> const SourceLines& { return lines; });
  }
  mark_starts(sites);
  for (std::uint32_t number = 1; number < sites.size(); ++number) {
    if (sites[number].use.is_timer) reads.push_back({.us = number - 1.0, .site = number});
  }
  std::string found;
  for (const Reading& one : ClockPairs(sites).pair(reads, {})) {
    found += std::to_string(one.start.site - 1) + (one.is_guessed ? "?" : "-") +
             std::to_string(one.stop.site - 1) + " ";
  }
  return found;
}

}  // namespace

TEST_CASE("a subtraction shows which reads belong together") {
  CHECK(intervals_in("total = time.time()\n"
                     "t0 = time.time(); f(); t1 = time.time()\n"
                     "print(f'{(time.time() - t1) * 1e3} ms', t1 - t0)\n"
                     "self.seconds = time.time() - total",
                     {{1}, {2}, {2}, {3}, {4}}) == "1-2 2-3 0-4 ");
  CHECK(intervals_in("gettimeofday(&a, NULL);\n"
                     "gettimeofday(&b, NULL);\n"
                     "us = (b.tv_sec - a.tv_sec) * 1e6;\n"
                     "clock_gettime(CLOCK_MONOTONIC, &s);\n"
                     "clock_gettime(CLOCK_MONOTONIC, &e);\n"
                     "double ms = time_diff(s, e);",
                     {{1}, {2}, {4}, {5}}) == "0-1 2-3 ");
  CHECK(intervals_in("auto begin =\n"
                     "    std::chrono::steady_clock::now();\n"
                     "auto took = duration_cast<microseconds>(std::chrono::steady_clock::now() -\n"
                     "                                        begin);\n"
                     "sum -= omp_get_wtime();\n"
                     "sum += omp_get_wtime();",
                     {{2}, {3}, {5}, {6}}) == "0-1 2-3 ");
}

TEST_CASE("a time can be stored and subtracted in many ways") {
  for (const auto& [store, subtract] : std::vector<std::pair<std::string, std::string>>{
           {"t: float = time.time()", "print(time.time() - t)"},
           {"t = time.time() * 1000", "print(int(time.time() * 1000) - t)"},
           {"t = time.time()", "if (dt := time.time() - t) > 1: print(dt)"},
           {"t = time.time()", "assert time.time() - t < 0.01"},
           {"t = time.time()", "dt = time.time() - t\nif dt < best: best = dt"},
           {"t = time.time()", "u = time.time()\nif u - t < best: best = u - t"},
           {"run = {'begin': time.time()}", "print(time.time() - run['begin'])"},
           {"t = time.time()", "print(time.time() - float(t))"},
           {"t = time.time()", "dt = (time.time()\n    - t)"},
           {"t = time.time()", "log_time('phase', t, time.time())"},
           {"t = time.time()", "u = time.time()\nshow('phase', t, u)"},
           {"t = time.time()", "u = time.time()\nreturn t, u"},
           {"t = time.time()", "  u = time.time()\nelse:\n  u = 0\nprint(u - t)"},
           {"t = u = time.time()", "u = time.time()\nprint(u - t)"},
           {"self.time = time.time()", "self.time = time.time() - self.time"},
           {"GET_TIME(t);", "GET_TIME(u);\nshow(u - t);"},
           {"gettimeofday(&v, 0); double t = v.tv_sec;",
            "gettimeofday(&v, 0); double u = v.tv_sec;\nshow(u - t);"},
           {"t_ = Clock::now(); } double ms() { return u_ - t_; }", "u_ = Clock::now();"},
           {"const auto t{Clock::now()};", "const auto u{Clock::now()};\nshow(u - t);"},
           {"Timer() : t_(Clock::now()) {}", "~Timer() { show(Clock::now() - t_); }"},
           {"gettimeofday(&t[0], 0);",
            "gettimeofday(&t[1], 0);\nshow(t[1].tv_sec - t[0].tv_sec);"}}) {
    // The timer between them never stops.
    const std::string source =
        stopwatch::concat(store, "\nother = now()\n", subtract, "\nf(x - other)");
    CHECK_MESSAGE(intervals_in(source, {{1}, {2}, {3}}) == "0-2 ", source);
  }
}

TEST_CASE("a helper function that subtracts its parameter stops the timer that it is given") {
  for (const std::string helper : {"def since(t): return time.time() - t\n",
                                   "double since(Time t) { return ms(Clock::now() - t); }\n"}) {
    CHECK(intervals_in(helper + "a = now()\nb = now()\nprint(since(a))\nprint(since(b))\n"
                                "while (since(a) < 5) f()",
                       {{2}, {3}, {1, 4}, {1, 5}, {1, 6}}) == "0-2 1-3 ");
  }
}

TEST_CASE("such a helper function starts a timer if it gets 0") {
  for (const auto& [parameter, zero] : std::vector<std::pair<std::string, std::string>>{
           {"long t", "0"}, {"long t", "0ULL"}, {"double t", "0.0"}, {"long t = 0", ""}}) {
    const std::string source = stopwatch::concat(
        "long helper(", parameter,
        ") {\n  gettimeofday(&v, 0);\n  return (v.tv_sec * M + v.tv_usec) - t;\n}\n", "a = helper(",
        zero, ");\nb = helper(", zero, ");\na = helper(a);\nb = helper(b);");
    CHECK_MESSAGE(intervals_in(source, {{2, 5}, {2, 6}, {2, 7}, {2, 8}}) == "0-2 1-3 ", source);
  }
}

TEST_CASE("neither a loop's variable nor another default value is taken for that 0") {
  CHECK(intervals_in("void helper() {\n  for (auto t = now(); more();) {\n    show(now() - t);\n  "
                     "}\n}\nhelper();",
                     {{2, 6}, {3, 6}}) == "0-1 ");
  CHECK(intervals_in("a = now()\ndef since(t=a): return time.time() - t\nprint(since())",
                     {{1}, {2, 3}}) == "0-1 ");
}

TEST_CASE("a lap starts where the previous one stopped") {
  CHECK(intervals_in("last = pc()\nnow = pc()\nshow(now - last)\nlast = now", {{1}, {2}, {2}}) ==
        "0-1 1-2 ");
  CHECK(intervals_in("last = pc()\nnow = pc()\ndt, last = now - last, now", {{1}, {2}, {2}}) ==
        "0-1 1-2 ");
}

TEST_CASE("a helper function is followed to its caller, also if it counts from a fixed moment") {
  for (const std::string helper :
       {"double helper() { timeval t; gettimeofday(&t, 0); return t.tv_sec; }\n",
        "double helper() { return seconds(Clock::now() - origin); }\n",
        "double helper() { gettimeofday(&t, 0); double s = t.tv_sec; return s; }\n"}) {
    CHECK(intervals_in(helper + "a = helper();\nb = helper();\nc = helper();\nprint(c - a);",
                       {{1, 2}, {1, 4}}) == "0-1 ");
  }
}

TEST_CASE("a helper function can be named like a clock, and can fill its parameter") {
  CHECK(intervals_in("double now() { return seconds(Clock::now()); }\n"
                     "a = helper();\nb = helper();\nc = helper();\nprint(c - a, b - a);",
                     {{1, 2}, {1, 3}, {1, 4}}) == "0-1 0-2 ");
  CHECK(intervals_in("gettimeofday(t, NULL);\nhelper(&a);\nhelper(&b);\nprint(b.s - a.s);",
                     {{1, 2}, {1, 3}}) == "0-1 ");
}

TEST_CASE("timer objects can be nested, and can overlap") {
  CHECK(intervals_in("  def helper(self): self.t = time.time()\n"
                     "  def helper(self): return time.time() - self.t\n"
                     "a.helper()\nb.helper()\nprint(a.helper())\nprint(b.helper())",
                     {{1, 3}, {1, 4}, {2, 5}, {2, 6}}) == "0-2 1-3 ");
  CHECK(intervals_in("  void start() { start_ = Clock::now(); }\n"
                     "  double stop() { return seconds(Clock::now() - start_); }\n"
                     "outer.start();\ninner.start();\ninner.stop();\nouter.stop();",
                     {{1, 3}, {1, 4}, {2, 5}, {2, 6}}) == "1-2 0-3 ");
  CHECK(intervals_in("timer_start(a);\ntimer_start(b);\ntimer_stop(a);\ntimer_stop(b);",
                     {{1}, {2}, {3}, {4}}) == "0-2 1-3 ");
  CHECK(intervals_in("  t = now()\n  show(now() - t)\n"
                     "sdkStartTimer(&a);\nsdkStartTimer(&b);\nsdkStopTimer(&a);\nsdkStopTimer(&b);",
                     {{1, 3}, {1, 4}, {2, 5}, {2, 6}}) == "0-2 1-3 ");
}

TEST_CASE("time stamps, seeds and deadlines are not timers") {
  CHECK(intervals_in("srand(clock());\n"
                     "print(datetime.now(), 'loading')\n"
                     "stamp = datetime.now()\n"
                     "log.info(f'{stamp} done')\n"
                     "end = time.time() + 5\n"
                     "while time.time() < end:\n"
                     "begin = time.time()\n"
                     "while time.time() - begin < 5:",
                     {{1}, {2}, {3}, {5}, {6}, {7}, {8}})
            .empty());
  CHECK(intervals_in("name = f'run_{int(time.time())}'\n"
                     "day = datetime.now().strftime('%F')\n"
                     "rows.append({'step': i, 'wall': time.time()})\n"
                     "stamp = time.time()\n"
                     "print(stamp, text)\n"
                     "wall = time.time()\n"
                     "line = f'[{wall:.3f}] {text}'",
                     {{1}, {2}, {3}, {3}, {4}, {6}})
            .empty());
}

TEST_CASE("a difference that is compared with a limit is told apart from one that is only shown") {
  const auto is_only_compared = [](const SourceLines& lines) {
    const auto source = [&](auto&) -> const SourceLines& { return lines; };
    return clock_use({{1, "main", "file"}}, 0, source).is_only_compared;
  };
  CHECK(is_only_compared({"spent = time.time() - t", "if spent > 5: break"}));
  CHECK(is_only_compared({"while (spent := time.time() - t) < 5:"}));
  CHECK(is_only_compared({"u = time.time()", "if u - t > 5: break"}));
  CHECK(!is_only_compared({"spent = time.time() - t", "print(f'{spent:>8}')"}));
  CHECK(!is_only_compared({"spent = time.time() - t", "rate = n / spent if spent > 0 else 0"}));
  CHECK(!is_only_compared({"u = now();", "cout << ms(u) - cast<ms>(t) << endl;"}));
}

TEST_CASE("if the source does not say, neighboring reads are a guess") {
  CHECK(intervals_in("times.append(time.time())\ntimes.append(time.time())", {{1}, {2}}) == "0?1 ");
  // Such a guess would pass for the total of a timer that stops too early.
  CHECK(intervals_in("t = now()\nprint(now() - t)\nf(now())", {{1}, {2}, {3}}) == "0-1 ");
}

TEST_CASE("the list that keeps a time stamp is named") {
  for (const SourceLines& lines :
       std::vector<SourceLines>{{"marks.append(time.time())"},
                                {"marks.append((name, time.time()))"},
                                {"marks = [time.time()]"},
                                {"marks.push_back(Clock::now());"},
                                {"marks[count++] = Clock::now();"},
                                {source::simplified("marks[2] = Clock::now();")}}) {
    const auto source = [&](auto&) -> const SourceLines& { return lines; };
    CHECK_MESSAGE(clock_use({{1, "main", "file"}}, 0, source).object == "marks", lines[0]);
  }
}

TEST_CASE("comments are not read as code") {
  const testing::ScratchFolder folder;
  const auto subtracted = [](const std::string& file, const char* source) {
    std::ofstream(file) << source;
    std::istringstream places("clock\tpython\t\t1\tmain\t" + file + "\t\n");
    return sites_of(places, {}).at(0).use.minus;
  };
  CHECK(subtracted("a.py", "u = now() # u = stop\nprint('#', u - a) # u - b") == " a ");
  CHECK(subtracted("a.cu", "u = now(); /* u - b\nu = 0; */ show(\"/*\", u - a); // u - c") ==
        " a ");
}

TEST_CASE("a lap that starts again only in some repeats is noticed") {
  const auto use = [](const char* condition) {
    const SourceLines lines = {"now = time.time()", condition, "  print(now - last)",
                               "  last = now"};
    return clock_use({{1, "main", "file"}}, 0, [&](auto&) -> const SourceLines& { return lines; });
  };
  CHECK(use("if step % 5 == 0:").is_restarted_sometimes);
  CHECK(!use("if now - last > 10:").is_timer);
}

TEST_CASE("code that is linked into the program, but is not the user's, is left out of a site") {
  // The functions of one call stack, from the innermost. Returns the library and the first frame.
  const auto site_of = [](const std::vector<std::string>& functions) {
    std::string place = "clock\tnative\t\t", printed;
    for (std::size_t i = 0; i < functions.size(); ++i) {
      place += std::to_string(i) + "\t\tprogram\t";
      printed += "0x" + std::to_string(i) + "\n" + functions[i] + "\n??:?\n";
    }
    std::istringstream places(place + "\n");
    const Site site = sites_of(places, [&](auto&, auto&) { return printed; }).at(0);
    return site.library + "|" + site.frames.at(0).function;
  };
  CHECK(site_of({"cudaEventRecord", "tic()", "main", "_start"}) == "|tic");
  CHECK(site_of({"__device_stub__Z4workv()", "work()", "f()", "main"}) == "|f");
  CHECK(site_of({"void std::this_thread::sleep_until<int>(int)", "main"}) == "a header|main");
  CHECK(site_of({"stopwatch::now_us()", "std::_Function_handler<int>::_M_invoke()",
                 "stopwatch::detail::(anonymous namespace)::Sampler::run()", "f()",
                 "stopwatch::run()", "main"}) == "timer.cuh|f");
  CHECK(site_of({"stopwatch::now_us()", "f()", "stopwatch::run()", "main"}) ==
        "|stopwatch::now_us");
}
