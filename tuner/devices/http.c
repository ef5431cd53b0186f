#include "tuner/devices/http.h"

#include "common/clock.h"
#include "common/units.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { REPLY_LIMIT_BYTES = 16 << 20, ATTEMPTS = 3 };

static const double RETRY_PAUSE_S = 0.2, CANCEL_POLL_S = 0.02;

status http_prepare(message *why)
{
    const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ? STATUS_OK : FAIL(STATUS_FAILED, why, "libcurl: %s", curl_easy_strerror(code));
}

/* ---- URLs ---- */

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

enum { SCHEME, HOST, PORT, PATH, QUERY, FRAGMENT, PART_COUNT };

static status join_parts(char *const *parts, arena *memory, const char **url, message *why)
{
    const bool is_secure = parts[SCHEME] && strcmp(parts[SCHEME], "https") == 0;
    if (!parts[SCHEME] || !parts[HOST] || !parts[PORT] || !(is_secure || strcmp(parts[SCHEME], "http") == 0))
        return BAD_INPUT(why, "expected https://HOST or https://HOST:PORT");
    if (!is_secure && !is_loopback(parts[HOST]))
        return BAD_INPUT(why, "plain http is only for loopback; expected https");
    if ((parts[PATH] && strcmp(parts[PATH], "/") != 0) || parts[QUERY] || parts[FRAGMENT])
        return BAD_INPUT(why, "expected nothing after the host and port; the driver knows the API's path");
    for (char *c = parts[HOST]; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    message joined;
    message_set(&joined, "%s://%s:%s", parts[SCHEME], parts[HOST], parts[PORT]);
    *url = arena_copy_text(memory, joined.text, strlen(joined.text));
    return *url ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* No message quotes the text, which might hold a password. */
status http_parse_url(const char *text, arena *memory, const char **url, message *why)
{
    static const CURLUPart wanted[PART_COUNT] = {CURLUPART_SCHEME, CURLUPART_HOST,  CURLUPART_PORT,
                                                 CURLUPART_PATH,   CURLUPART_QUERY, CURLUPART_FRAGMENT};
    if (strchr(text, '@'))
        return BAD_INPUT(why, "a URL must hold no user or password; use the keys user and password_env");
    CURLU *parsed = curl_url();
    if (!parsed)
        return OUT_OF_MEMORY(why);
    char *parts[PART_COUNT] = {0};
    if (curl_url_set(parsed, CURLUPART_URL, text, 0) == CURLUE_OK)
        for (int i = 0; i < PART_COUNT; i++)
            (void)curl_url_get(parsed, wanted[i], &parts[i],
                               CURLU_DEFAULT_PORT); /* an absent part stays NULL */
    const status code = join_parts(parts, memory, url, why);
    for (int i = 0; i < PART_COUNT; i++)
        curl_free(parts[i]);
    curl_url_cleanup(parsed);
    return code;
}

/* Stricter than curl_easy_escape, which would leave ".." to climb the path. */
url_segment http_escaped(const char *name)
{
    url_segment out = {""};
    const bool is_all_dots = name[strspn(name, ".")] == '\0';
    for (char *end = out.text; *name && end + 4 <= out.text + sizeof out.text; name++, end += strlen(end)) {
        const bool is_plain = isalnum((unsigned char)*name) || (strchr("-_.", *name) && !is_all_dots);
        text_format(end, 4, is_plain ? "%c" : "%%%02X", (unsigned char)*name);
    }
    return out;
}

/* ---- Requests ---- */

typedef struct {
    const char *method, *path, *body, *media_type, *accepted_type;
    double timeout_s;
    bool is_read;
} text_request;

typedef struct {
    char *bytes; /* ended by a zero */
    size_t length, capacity;
    bool is_too_long;
    char error[CURL_ERROR_SIZE];
} download;

static size_t collect(char *bytes, size_t size, size_t count, void *context)
{
    download *so_far = context;
    const size_t length = size * count;
    so_far->is_too_long = so_far->length + length > REPLY_LIMIT_BYTES;
    if (so_far->is_too_long || length == 0)
        return 0;
    if (so_far->length + length >= so_far->capacity) {
        const size_t capacity = 2 * (so_far->length + length);
        char *larger = realloc(so_far->bytes, capacity);
        if (!larger)
            return 0;
        so_far->bytes = larger;
        so_far->capacity = capacity;
    }
    memcpy(so_far->bytes + so_far->length, bytes, length);
    so_far->length += length;
    so_far->bytes[so_far->length] = '\0';
    return length;
}

static bool is_cancelled(const http_client *client)
{
    return client->cancel && atomic_load(client->cancel);
}

static int check_cancelled(void *client, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    return is_cancelled(client);
}

#define SET(option, value) (curl_easy_setopt(client->handle, CURLOPT_##option, value) == CURLE_OK)

/* libcurl compares a pin at the end of the handshake, before it sends a request. If it cannot, it refuses the
 * option, and so the other checks are never dropped without one. */
static bool set_trust(http_client *client)
{
    const endpoint *where = client->where;
    if (where->pinned_key)
        return SET(PINNEDPUBLICKEY, where->pinned_key) && SET(SSL_VERIFYPEER, 0L) && SET(SSL_VERIFYHOST, 0L);
    return SET(SSL_VERIFYPEER, 1L) && SET(SSL_VERIFYHOST, 2L) &&
           (!where->ca_file || (SET(CAINFO, where->ca_file) && SET(CAPATH, NULL)));
}

static bool set_connection(http_client *client)
{
    const endpoint *where = client->where;
    return SET(NOSIGNAL, 1L) && SET(PROXY, "") && SET(FOLLOWLOCATION, 0L) && SET(PATH_AS_IS, 1L) &&
           SET(MAXCONNECTS, 1L) && SET(USERAGENT, "rocetune/" ROCETUNE_VERSION) &&
           SET(XFERINFOFUNCTION, check_cancelled) && SET(XFERINFODATA, client) && SET(NOPROGRESS, 0L) &&
           set_trust(client) && SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) &&
           SET(SSLCERT, where->client_cert) && SET(SSLKEY, where->client_key) &&
           SET(KEYPASSWD, where->client_key_password ? where->client_key_password : "") &&
           SET(HTTPAUTH, CURLAUTH_BASIC) &&
           (where->password ? SET(USERNAME, where->user) && SET(PASSWORD, where->password)
                            : SET(NETRC, (long)CURL_NETRC_OPTIONAL) && SET(NETRC_FILE, where->netrc_file));
}

/* A write gets a new connection, because libcurl sends a request again if an old one turns out to be dead. */
static bool set_request(http_client *client, const text_request *request, struct curl_slist *headers,
                        download *reply)
{
    const endpoint *where = client->where;
    const char *host = strstr(where->url, "://") + 3;
    const bool names_user =
        where->user && !where->password; /* older libcurls search netrc only for one in the URL */
    char url[4096];
    text_format(url, sizeof url, "%.*s%s%s%s%s", (int)(host - where->url), where->url,
                names_user ? http_escaped(where->user).text : "", names_user ? "@" : "", host, request->path);
    return SET(URL, url) && SET(CUSTOMREQUEST, request->method) && SET(HTTPHEADER, headers) &&
           (strcmp(request->method, "GET") == 0 || SET(POSTFIELDS, request->body)) &&
           SET(TIMEOUT_MS, (long)(request->timeout_s * 1000)) &&
           SET(FRESH_CONNECT, (long)!request->is_read) && SET(WRITEFUNCTION, collect) &&
           SET(WRITEDATA, reply) && SET(ERRORBUFFER, reply->error);
}

/* libcurl has one code for a wrong name and an unknown issuer; only its words tell them apart. */
static const char *remedy_for(CURLcode code, const char *words)
{
    if (code == CURLE_SSL_PINNEDPUBKEYNOTMATCH)
        return "; nothing was sent. If the switch was given a new key, check that at its console, and update "
               "pinned_key";
    if (code != CURLE_PEER_FAILED_VERIFICATION)
        return "";
    if (strstr(words, "subject name") || strstr(words, "common name"))
        return "; put a name that the certificate has in the url or, if it has none of the switch's, as is usual "
               "from the factory, give its public key as pinned_key";
    return "; if the certificate is from your own CA, name that in ca_file, and if it is the switch's own, give "
           "its public key as pinned_key";
}

static void forget_reply(http_client *client)
{
    json_decref(client->body);
    free(client->text);
    client->body = NULL;
    client->text = NULL;
}

static CURLcode attempt(http_client *client, const text_request *request, message *why)
{
    char content_type[80], accept[80];
    text_format(content_type, sizeof content_type, "Content-Type: %s", request->media_type);
    text_format(accept, sizeof accept, "Accept: %s, */*;q=0.1", request->accepted_type);
    struct curl_slist headers[] = {
        {content_type, &headers[1]}, {accept, &headers[2]}, {(char[]){"Expect:"}, NULL}};
    download reply = {0};
    forget_reply(client);
    client->code = 0;
    if (!client->handle)
        client->handle = curl_easy_init();
    const bool is_set =
        client->handle && set_connection(client) && set_request(client, request, headers, &reply);
    CURLcode code = is_set ? curl_easy_perform(client->handle) : CURLE_FAILED_INIT;
    if (code == CURLE_OK)
        code = curl_easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &client->code);
    if (client->handle)
        curl_easy_reset(client->handle); /* it points at what is about to go; the connection stays */

    client->body = code == CURLE_OK && reply.bytes ? json_loadb(reply.bytes, reply.length, 0, NULL) : NULL;
    client->is_empty = reply.length == 0;
    if (reply.is_too_long)
        message_set(why, "the reply is over the limit of %d MiB", REPLY_LIMIT_BYTES >> 20);
    else
        message_set(why, "%s", *reply.error ? reply.error : curl_easy_strerror(code));
    message_append(why, "%s", remedy_for(code, reply.error));
    if (code == CURLE_OK && !client->body)
        client->text = reply.bytes;
    else
        free(reply.bytes);
    return code;
}

static bool was_never_sent(CURLcode code)
{
    return code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
           code == CURLE_SSL_CONNECT_ERROR || code == CURLE_PEER_FAILED_VERIFICATION ||
           code == CURLE_SSL_PINNEDPUBKEYNOTMATCH || code == CURLE_FAILED_INIT;
}

static bool is_from_a_gateway(long http_code)
{
    return http_code >= 502 && http_code <= 504;
}

/* A timeout is not tried again, nor is a refused login, which could lock the account. */
static bool is_worth_repeating(const http_client *client, const text_request *request, CURLcode code)
{
    const bool broke_off = code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING ||
                           code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR;
    return code == CURLE_COULDNT_CONNECT ||
           (request->is_read && (broke_off || client->code == 429 || is_from_a_gateway(client->code)));
}

static status send_text(http_client *client, const text_request *request, message *why)
{
    CURLcode code = CURLE_OK;
    for (int made = 0; made < ATTEMPTS && (made == 0 || is_worth_repeating(client, request, code)); made++) {
        TRY(http_pause(client, made * RETRY_PAUSE_S, why));
        code = attempt(client, request, why);
        if (!request->is_read)
            client->is_write_in_doubt =
                code == CURLE_OK ? is_from_a_gateway(client->code) : !was_never_sent(code);
    }
    if (code == CURLE_OK)
        return STATUS_OK;
    return is_cancelled(client) ? FAIL(STATUS_INTERRUPTED, why, "interrupted") : STATUS_FAILED;
}

status http_send(http_client *client, http_request request, message *why)
{
    arena memory = {0};
    const char *body = "";
    status code =
        json_is_null(request.body) ? STATUS_OK : write_json(request.body, SHOWN_DIGITS, &memory, &body, why);
    if (code == STATUS_OK)
        code = send_text(client,
                         &(text_request){request.method, request.path, body, request.media_type,
                                         request.media_type, client->where->timeout_s, request.is_read},
                         why);
    arena_release(&memory);
    return code;
}

status http_post_xml(http_client *client, xml_request request, message *why)
{
    return send_text(client,
                     &(text_request){"POST", request.path, request.xml, "application/xml",
                                     request.accepted_type, request.timeout_s, request.is_read},
                     why);
}

static bool reveals(const char *words, const char *secret)
{
    return secret && *secret && strstr(words, secret);
}

status http_refusal(const http_client *client, const char *doing, const char *words, message *why)
{
    const endpoint *where = client->where;
    message login;
    message_set(&login,
                "%s:", where->user ? where->user : "Basic"); /* a password from netrc is not known here */
    const bool is_about_login = client->code == 401 || client->code == 403;
    message_set(why, "%s: ", doing);
    if (!http_succeeded(client))
        message_append(why, "HTTP %ld: ", client->code);
    if (is_about_login)
        message_append(why, "the login was refused, or may not do this");
    else if (client->code >= 300 && client->code < 400)
        message_append(why, "a redirect, which is never followed");
    else if (reveals(words, where->password) || reveals(words, where->enable_password) ||
             reveals(words, "Basic ") || reveals(words, login.text))
        message_append(why, "the switch's message is withheld, since it may repeat a password");
    else if (*words)
        message_append(why, "%.300s", words);
    else
        message_append(why, client->body || client->is_empty ? "the reply is not what was expected"
                                                             : "the reply is not JSON");
    return STATUS_FAILED;
}

status http_pause(const http_client *client, double seconds, message *why)
{
    const double until_s = clock_seconds() + seconds;
    while (!is_cancelled(client)) {
        const double left_s = until_s - clock_seconds();
        if (left_s <= 0)
            return STATUS_OK;
        clock_sleep(lesser(left_s, CANCEL_POLL_S));
    }
    return FAIL(STATUS_INTERRUPTED, why, "interrupted");
}

void http_hang_up(http_client *client)
{
    curl_easy_cleanup(client->handle);
    client->handle = NULL;
    forget_reply(client);
}
