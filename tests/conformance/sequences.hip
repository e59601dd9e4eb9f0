// Takes sequences of HIP calls and prints the answers, so that two runs can be compared.
//
//   sequences probe                          what each move returns, stores and leads to
//   sequences run FIRST COUNT [LEFT_OUT...]  for each seed, a hash of the answers to its sequence
//   sequences print SEED                     that seed's sequence, as a script
//   sequences play [LEFT_OUT...]             the answers to each line of standard input, a script
//
// A script is names of steps, such as "oom 1:get get", where "1:" means on thread 1. A move is a step in one
// context, on the main thread or on another. LEFT_OUT are moves to skip, as lines of `probe`, counted from 0.
#include "steps.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <optional>
#include <semaphore.h>
#include <sstream>
#include <thread>

namespace {

constexpr unsigned THREADS = 3, SHORTEST = 4, LONGEST = 28;
constexpr unsigned ONE_THREADED_IN = 50, ONE_SWITCH_IN = 4;

struct Turn {
  size_t step;
  unsigned thread;
};

using Script = std::vector<Turn>;
using Answers = std::vector<int>;

[[noreturn]] void fail(const std::string &message) {
  fprintf(stderr, "sequences: %s\n", message.c_str());
  _Exit(2);
}

size_t step_named(const std::string &name) {
  for (size_t i = 0; i < steps.size(); i++)
    if (name == steps[i].name)
      return i;
  fail("no step is named " + name);
}

// A thread that does as it is told while the caller waits, so that the order of calls is fixed.
class Worker {
public:
  Worker() {
    sem_init(&asked, 0, 0);
    sem_init(&answered, 0, 0);
    thread = std::thread([this] {
      while (sem_wait(&asked) == 0 && job) {
        job();
        sem_post(&answered);
      }
    });
  }

  ~Worker() {
    job = nullptr;
    sem_post(&asked);
    thread.join();
  }

  void perform(const std::function<void()> &next) {
    job = next;
    sem_post(&asked);
    sem_wait(&answered);
  }

private:
  sem_t asked{}, answered{};
  std::function<void()> job;
  std::thread thread;
};

// Thread 0 is the main one. The others start on first use, with nothing stored.
class Threads {
public:
  template <class Job> void perform(unsigned thread, const Job &job) {
    if (thread == 0)
      return job();
    std::optional<Worker> &worker = workers[thread - 1];
    (worker ? *worker : worker.emplace()).perform(job);
  }

private:
  std::optional<Worker> workers[THREADS - 1];
};

struct Move {
  Context context;
  size_t step;
  bool on_other_thread;
  int result = 0;
  std::optional<int> stored{}; // nothing, if the move left the earlier error alone
  Context next = IDLE;
};

// Plants an error before the move, to see whether the move replaces it.
void observe(Move &move, const Step &plant) {
  static const Step &get = steps[step_named("get")], &ext = steps[step_named("ext")];
  start_afresh();
  enter_context(move.context);
  Threads().perform(move.on_other_thread, [&] {
    const int planted = plant.take();
    move.result = steps[move.step].take();
    // Under either rule Ext has what was stored last, and releases without it are all legacy.
    int last = ext.take();
    if (last == MISSING)
      last = get.take();
    if (last != planted)
      move.stored = last;
  });
  move.next = observe_context();
}

std::vector<Move> probe() {
  std::vector<Move> moves;
  for (size_t step = 0; step < steps.size(); step++)
    for (int context = 0; context < CONTEXT_COUNT; context++)
      for (const bool other : {false, true})
        if (steps[step].where & 1U << context && (!other || steps[step].where & OTHER_THREADS))
          moves.push_back({static_cast<Context>(context), step, other});

  for (Move &move : moves) {
    observe(move, steps[step_named("bad_device")]);
    if (!move.stored) // unless it stored that very error
      observe(move, steps[step_named("null_argument")]);
  }
  return moves;
}

// Follows the context from what the probe found, as asking HIP would disturb the error.
class Player {
public:
  explicit Player(char **left_out) : outcomes(steps.size() * CONTEXT_COUNT * 2) {
    std::vector<Move> moves = probe();
    for (const Move &move : moves)
      outcome(move.context, move.step, move.on_other_thread) = move.next;
    for (; *left_out; left_out++) {
      const Move &move = moves.at(std::stoul(*left_out));
      outcome(move.context, move.step, move.on_other_thread).reset();
    }
  }

  Answers play(const Script &script) {
    start_afresh();
    Threads threads;
    Context context = IDLE;
    Answers answers(script.size(), SKIPPED);
    for (size_t i = 0; i < script.size();) {
      unsigned thread = script[i].thread;
      threads.perform(thread, [&] {
        for (; i < script.size() && script[i].thread == thread; i++) {
          if (std::optional<Context> next = outcome(context, script[i].step, thread != 0)) {
            answers[i] = steps[script[i].step].take();
            context = *next;
          }
        }
      });
    }
    return answers;
  }

private:
  std::vector<std::optional<Context>> outcomes;

  std::optional<Context> &outcome(Context context, size_t step, bool on_other_thread) {
    return outcomes[(step * CONTEXT_COUNT + context) * 2 + on_other_thread];
  }
};

// SplitMix64's output function, which serves both to draw numbers and to hash answers.
uint64_t mix(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

Script generate(uint64_t seed) {
  static const std::vector<uint8_t> lots = [] {
    std::vector<uint8_t> all;
    for (size_t i = 0; i < steps.size(); i++)
      all.insert(all.end(), steps[i].weight, i);
    return all;
  }();
  auto below = [state = mix(seed)](size_t limit) mutable { return mix(state += 0x9e3779b97f4a7c15) % limit; };

  Script script(SHORTEST + below(LONGEST - SHORTEST + 1));
  const bool threaded = below(ONE_THREADED_IN) == 0;
  unsigned thread = 0;
  for (Turn &turn : script) {
    if (threaded && below(ONE_SWITCH_IN) == 0)
      thread = below(THREADS);
    turn = {lots[below(lots.size())], thread};
  }
  return script;
}

Script parse(const std::string &line) {
  Script script;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const bool names_thread =
        word.size() > 2 && word[1] == ':' && static_cast<unsigned>(word[0] - '0') < THREADS;
    script.push_back(names_thread ? Turn{step_named(word.substr(2)), static_cast<unsigned>(word[0] - '0')}
                                  : Turn{step_named(word), 0});
  }
  return script;
}

std::string spell(int answer) {
  switch (answer) {
  case NO_RESULT: return "_";
  case MISSING: return "missing";
  case SKIPPED: return "skipped";
  default: return std::to_string(answer);
  }
}

void print_probe() {
  const char *const contexts[CONTEXT_COUNT] = {"idle", "busy", "capturing", "invalidated", "abandoned"};
  for (const Move &move : probe())
    printf("%s %s %s %s %s %s\n", steps[move.step].name, contexts[move.context],
           move.on_other_thread ? "other" : "main", spell(move.result).c_str(),
           move.stored ? spell(*move.stored).c_str() : "nothing", contexts[move.next]);
}

void print_hashes(uint64_t first, uint64_t count, Player player) {
  for (uint64_t seed = first; seed < first + count; seed++) {
    uint64_t hash = seed;
    for (const int answer : player.play(generate(seed)))
      hash = mix(hash + answer);
    printf("%016lx\n", hash);
  }
}

void print_script(uint64_t seed) {
  for (const Turn &turn : generate(seed))
    printf("%s%s ", turn.thread ? (std::to_string(turn.thread) + ":").c_str() : "", steps[turn.step].name);
  puts("");
}

void print_answers(Player player) {
  for (std::string line; std::getline(std::cin, line); puts(""))
    for (const int answer : player.play(parse(line)))
      printf("%s ", spell(answer).c_str());
}

} // namespace

int main(int argc, char **argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  if (command == "probe")
    print_probe();
  else if (command == "run" && argc > 3)
    print_hashes(std::stoull(argv[2]), std::stoull(argv[3]), Player(argv + 4));
  else if (command == "print" && argc > 2)
    print_script(std::stoull(argv[2]));
  else if (command == "play")
    print_answers(Player(argv + 2));
  else
    fail("expected probe, run FIRST COUNT, print SEED or play");
  if (command != "print")
    start_afresh(); // the runtime waits for held work as it ends
}
