/* Threads that share work of some microseconds, thousands of times a second. They wait by spinning, and sleep
 * when nothing has come for a while. The caller does the part of any that is late to begin, and works alone
 * for a while after one was slow to end. */
#pragma once

enum { TEAM_MOST_THREADS = 8 };

typedef struct thread_team thread_team;

/* The caller's thread is one of them. It has fewer if the system refuses some. NULL stands for that thread
 * alone. */
thread_team *team_start(int thread_count);
void team_stop(thread_team *team);

int team_size(const thread_team *team);

/* Does parts 0 to team_size - 1, at once, and returns when all are done. */
void team_run(thread_team *team, void (*work)(void *context, int part), void *context);
