/* Threads that share work of some microseconds, thousands of times a second. They wait by spinning, and sleep
 * when nothing has come for a while. The caller does the part of any that is late, so a busy machine holds
 * nothing up. */
#pragma once

enum { TEAM_MOST_THREADS = 8 };

typedef struct thread_team thread_team;

/* The caller's thread is one of them. NULL, which stands for that thread alone, if no other can be had. */
thread_team *team_start(int thread_count);
void team_stop(thread_team *team);

int team_size(const thread_team *team);

/* Does parts 0 to team_size - 1, at once, and returns when all are done. */
void team_run(thread_team *team, void (*work)(void *context, int part), void *context);
