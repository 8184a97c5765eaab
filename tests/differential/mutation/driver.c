/* Runs each pair of `pairs` on the same inputs, and prints 1 if anything that a caller can see differs, or else 0. */
#include <stdio.h>

/* No index is above 33, and no pointer starts later than at word 2. */
enum { TRIALS = 400, WORDS = 40 };
unsigned global[WORDS];
static unsigned buffer[WORDS];
static unsigned long long state, seen;

static unsigned next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

static unsigned any(void) {
  static const unsigned corners[] = {0, 1, 2, 7, 127, 128, 255, 0x8000, 0x7fffffff, 0x80000000, -1, 0x12345678};
  return next() % 2 ? next() : corners[next() % (sizeof corners / sizeof *corners)];
}

static void see(unsigned value) {
  seen = (seen ^ value) * 0x9e3779b97f4a7c15u;
  seen ^= seen >> 29;
}

static void see_memory(void) {
  for (int at = 0; at < WORDS; at++)
    see(global[at]), see(buffer[at]);
}

void emit(unsigned value) {
  see(value);
  see_memory();
  global[next() % 4] = any();
  buffer[next() % 4] = any();
}

static void *pointer(void) { return (next() % 4 ? buffer : global) + next() % 3; }

static unsigned long long run(function *subject, int trial) {
  state = trial, seen = 0;
  for (int at = 0; at < WORDS; at++)
    global[at] = any(), buffer[at] = any();
  unsigned x = any(), y = any(), n = next();
  void *p = pointer(), *q = pointer();
  see(subject(x, y, n, p, q));
  see_memory();
  return seen;
}

int main(void) {
  for (unsigned at = 0; at < sizeof pairs / sizeof *pairs; at++) {
    int differs = 0;
    for (int trial = 0; trial < TRIALS && !differs; trial++)
      differs = run(pairs[at][0], trial) != run(pairs[at][1], trial);
    printf("%d", differs);
  }
}
