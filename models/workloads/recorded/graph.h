/* A job whose iteration is a graph of tasks, each of which starts once those that it waits for have ended. */
#pragma once

#include "models/collectives/collectives.h"
#include "models/parsing/ordering.h"

typedef struct {
    double compute_s;
    int worker;             /* for timelines */
    const collective *runs; /* in place of computing; or NULL */
    double bytes;
} graph_task;

typedef struct {
    int count;
    graph_task *tasks;
    ordering order; /* it has no cycle */
} task_graph;

/* The caller has set the job's overhead and iterations. The graph must outlive the job. */
status graph_compile(const task_graph *graph, int gpus, const fabric *net, job *work, message *why);
