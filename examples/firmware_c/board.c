/* The least that stands in for your board's start-up code, serial port and C library. */

#include "board.h"

#include <stddef.h>
#include <stdint.h>

int main(void);

static void semihost(uint32_t operation, const void *argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char *text) { semihost(0x04, text); }

static void stop(uint32_t code) {
  const uint32_t application_exit[] = {0x20026, code};
  semihost(0x20, application_exit);
}

void reset(void) {
  /* Turn the FPU on. */
  *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
  __asm__ volatile("dsb; isb");
  stop((uint32_t)main());
}

static void fault(void) { stop(101); }

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, fault, fault};

/* The compiler calls these to copy and clear structures. ulpcmp has its own, which it keeps to itself. */
void *memcpy(void *to, const void *from, size_t size) {
  while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}

void *memset(void *to, int byte, size_t size) {
  while (size--) ((volatile char *)to)[size] = (char)byte;
  return to;
}
