#pragma once

/* Sends text to the host. */
void board_print(const char *text);
