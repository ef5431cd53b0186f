#include "models/scenario/workload/together_section.h"

#include "models/scenario/loader/servers.h"
#include "models/scenario/workload/job_keys.h"
#include "models/scenario/workload/job_section.h"
#include "models/workloads/together/together.h"

#include <string.h>

enum { FREE = -1 };

typedef struct {
    document_items sections;
    const loader *load;
    together *jobs;
    server_list servers[MAX_MEMBERS];
    int *owners;   /* [servers] the job that has its GPUs, or FREE */
    bool *is_used; /* [servers] by any member's own list */
} placer;

/* The others only use its NICs. */
static bool takes_gpus(const document_node *section)
{
    return !document_find(section, "flows") && !document_find(section, "background") &&
           !document_find(section, "checkpoint");
}

static const char *name_of(const document_node *section)
{
    const document_node *name = document_find(section, "name");
    return name ? name->text : "workload";
}

static status claim(placer *self, int member, message *why)
{
    const document_node *section = &self->sections.items[member];
    const server_list *own = &self->servers[member];
    for (const int *server = own->items; server < LIST_END(own); server++) {
        if (takes_gpus(section) && self->owners[*server] != FREE)
            return BAD_NODE(document_find(section, "servers"), why,
                            "server %d belongs to %s already, and two jobs cannot share its GPUs", *server,
                            name_of(&self->sections.items[self->owners[*server]]));
        self->owners[*server] = takes_gpus(section) ? member : self->owners[*server];
        self->is_used[*server] |= takes_gpus(section) || document_find(section, "checkpoint");
    }
    return STATUS_OK;
}

static int count_free(const placer *self)
{
    int count = 0;
    for (int server = 0; server < fabric_server_count(self->load->net); server++)
        count += !self->is_used[server];
    return count;
}

/* Other traffic that is given a count has the first servers, whoever else is on them. */
static status take_next(placer *self, int member, int count, message *why)
{
    const document_node *section = &self->sections.items[member];
    const bool needs_free = takes_gpus(section) || document_find(section, "checkpoint");
    const int server_count = fabric_server_count(self->load->net),
              available = needs_free ? count_free(self) : server_count;
    if (count < 1 || count > available)
        return BAD_NODE(section, why, "%s needs %d servers, and %d are left", name_of(section),
                        count < 1 ? 1 : count, available);
    for (int server = 0; self->servers[member].count < count; server++)
        if (!(needs_free && self->is_used[server]) &&
            !LIST_PUSH(self->load->memory, &self->servers[member], server))
            return OUT_OF_MEMORY(why);
    return claim(self, member, why);
}

/* Lists first, then counts, and jobs that say nothing share what is left. */
static status place(placer *self, message *why)
{
    int silent_count = 0;
    for (int m = 0; m < self->sections.count; m++) {
        const document_node *section = &self->sections.items[m], *given = document_find(section, "servers");
        silent_count += !given && takes_gpus(section);
        if (given && !section_is_server_count(given)) {
            TRY(section_servers(given, name_of(section), self->load, &self->servers[m], why));
            TRY(claim(self, m, why));
        }
    }
    for (int m = 0; m < self->sections.count; m++) {
        const document_node *section = &self->sections.items[m], *given = document_find(section, "servers");
        int count = 0;
        if (given && section_is_server_count(given)) {
            TRY(document_count(section, "servers", 1, FABRIC_MAX_NODES, &count, why));
            TRY(take_next(self, m, count, why));
        }
    }
    for (int m = 0; m < self->sections.count && silent_count > 0; m++)
        if (self->servers[m].count == 0 && takes_gpus(&self->sections.items[m]))
            TRY(take_next(self, m, count_free(self) / silent_count--, why));
    return STATUS_OK;
}

/* `from` is a member's name, or servers. */
static status find_writers(const placer *self, const document_node *from, const fabric **writers,
                           message *why)
{
    server_list servers = {0};
    for (int m = 0; m < self->sections.count; m++)
        if (strcmp(name_of(&self->sections.items[m]), from->text) == 0)
            servers = self->servers[m];
    if (servers.count == 0)
        TRY(section_servers(from, "", self->load, &servers, why));
    return section_view_servers(&servers, self->load, writers, why);
}

static status read_member(placer *self, int number, job *whole, message *why)
{
    const document_node *section = &self->sections.items[number];
    job *member = &self->jobs->members[number];
    int count;
    *member = (job){.servers = self->load->net, .is_member = true, .first_connection = whole->demands.count};
    memcpy(&member->demands, &whole->demands, sizeof member->demands);
    if (self->servers[number].count > 0)
        TRY(section_view_servers(&self->servers[number], self->load, &member->servers, why));
    if (document_find(section, "checkpoint")) {
        TRY(document_require(section, KEYS("from", "servers", "every"), why));
        TRY(find_writers(self, document_find(section, "from"), &member->writers, why));
    }
    if (document_as_list(document_find(section, "sizes")).count > 1)
        return BAD_NODE(document_find(section, "sizes"), why, "beside other jobs, a collective has one size");
    TRY(document_forbid(section, KEYS("allow"), "remedies for stragglers are not tried beside other jobs",
                        why));
    TRY(section_job(section, self->load, member, &count, why));
    TRY(document_quantity(section, "start", UNIT_TIME, 0, LATEST_START_S, &member->start_s, why));
    for (const job *other = self->jobs->members; other < member; other++)
        if (strcmp(other->name, member->name) == 0)
            return BAD_NODE(section, why, "two jobs are named '%s'", member->name);
    memcpy(&whole->demands, &member->demands, sizeof member->demands);
    return STATUS_OK;
}

static status read_members(placer *self, job *work, message *why)
{
    const int server_count = fabric_server_count(self->load->net);
    arena *memory = self->load->memory;
    double total_weight = 0;
    self->jobs = ARENA_NEW(memory, together, 1);
    self->owners = ARENA_NEW(memory, int, server_count);
    self->is_used = ARENA_NEW(memory, bool, server_count);
    if (memory->exhausted)
        return OUT_OF_MEMORY(why);
    for (int server = 0; server < server_count; server++)
        self->owners[server] = FREE;
    TRY(place(self, why));
    for (; self->jobs->count < self->sections.count; self->jobs->count++) {
        TRY(read_member(self, self->jobs->count, work, why));
        total_weight += self->jobs->members[self->jobs->count].weight;
    }
    for (int m = 0; m < self->jobs->count; m++)
        self->jobs->members[m].weight /= total_weight;
    together_compile(self->jobs, work);
    return STATUS_OK;
}

status section_together(const document_node *section, const loader *load, job *work, message *why)
{
    const document_node *list = document_find(section, "together");
    placer self = {document_as_list(list ? list : section), .load = load};
    if (list) {
        TRY(document_check_keys(section, KEYS("together", "name", "weight"), why));
        TRY(document_expect(list, NODE_LIST, why));
    }
    if (list && (self.sections.count < 1 || self.sections.count > MAX_MEMBERS))
        return BAD_NODE(list, why, "expected 1 to %d jobs, found %d", MAX_MEMBERS, self.sections.count);
    for (int m = 0; m < self.sections.count; m++) {
        TRY(document_expect(&self.sections.items[m], NODE_MAP, why));
        TRY(document_require(&self.sections.items[m], self.sections.count > 1 ? KEYS("name") : KEYS(NULL),
                             why));
    }
    TRY(section_name_and_weight(section, work, why));
    return read_members(&self, work, why);
}
