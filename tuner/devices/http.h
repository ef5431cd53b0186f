/* JSON or XML over HTTPS to one switch. The switch always proves who it is, by its certificate or by a pinned
 * key. Redirects and proxies are never used, and every request is limited in time and size. One thread uses a
 * client at a time. */
#pragma once

#include "tuner/json/json.h"

#include <stdatomic.h>

/* Any text but the URL may be NULL. Without a password, it comes from the netrc file. */
typedef struct {
    const char *url; /* as http_parse_url gives it */
    const char *user, *password, *netrc_file;
    const char *ca_file, *client_cert, *client_key, *client_key_password;
    const char *pinned_key;      /* in libcurl's spelling; it takes the place of the CA and the name */
    const char *enable_password; /* for the driver; here only so that it is never quoted */
    double timeout_s;
} endpoint;

/* Zeroed but for `where` and `cancel` at first. */
typedef struct {
    const endpoint *where;
    const atomic_bool *cancel;
    void *handle;

    /* The latest reply. */
    long code;
    json_t *body; /* NULL if it was not JSON */
    char *text;   /* see http_reply_text */
    bool is_empty;
    bool is_write_in_doubt; /* the latest write may have arrived, and got no answer of the switch's own */
} http_client;

typedef struct {
    const char *method, *path, *media_type;
    json_t *body; /* taken over; json_null() for none */
    bool is_read; /* so it is safe to repeat */
} http_request;

typedef struct {
    const char *path, *xml, *accepted_type;
    double timeout_s;
    bool is_read;
} xml_request;

/* Once, before any thread uses a client. */
status http_prepare(message *why);

/* Checks that it is https, or http to loopback, with nothing but a host and a port; and gives its one
 * spelling. */
status http_parse_url(const char *text, arena *memory, const char **url, message *why);

/* Succeeds if a whole reply came, whatever its code. */
status http_send(http_client *client, http_request request, message *why);
status http_post_xml(http_client *client, xml_request request, message *why);

/* The latest reply as it came, if it was whole and not JSON; else "". */
static inline const char *http_reply_text(const http_client *client)
{
    return client->text ? client->text : "";
}

static inline bool http_succeeded(const http_client *client)
{
    return client->code >= 200 && client->code < 300;
}

/* Unless the latest write was never sent, or the switch itself refused it. */
static inline bool http_write_may_land(const http_client *client)
{
    return client->is_write_in_doubt || http_succeeded(client);
}

/* Fails with what was being done, the latest reply's code and the switch's own words, less any secret. */
status http_refusal(const http_client *client, const char *doing, const char *words, message *why);

/* Sleeps, unless it is cancelled. */
status http_pause(const http_client *client, double seconds, message *why);

/* Closes the connection; the client can still be used. */
void http_hang_up(http_client *client);

typedef struct {
    char text[3 * 128];
} url_segment;

/* A name of up to 127 bytes as one segment of a path, or one value in a query. */
url_segment http_escaped(const char *name);
