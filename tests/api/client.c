#include "tests/api/client.h"

#include "tests/support/kept.h"

#include <curl/curl.h>
#include <pthread.h>

static pthread_key_t handle_key;

static void free_handle(void *handle) {
    curl_easy_cleanup(handle);
}

static void start_libcurl(void) {
    ck_assert_int_eq(curl_global_init(CURL_GLOBAL_DEFAULT), CURLE_OK);
    ck_assert_int_eq(pthread_key_create(&handle_key, free_handle), 0);
}

/* With default options, but with the connections that it had. */
static CURL *this_threads_handle(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libcurl);
    CURL *handle = pthread_getspecific(handle_key);
    if (!handle) {
        handle = curl_easy_init();
        ck_assert_ptr_nonnull(handle);
        pthread_setspecific(handle_key, handle);
    }
    curl_easy_reset(handle);
    return handle;
}

static void describe_request(CURL *handle, const test_daemon *server, request sent) {
    size_t method_bytes = strcspn(sent.line, " ");
    const char *method = kept_copy((aabb_text){sent.line, method_bytes});
    const char *path = sent.line + method_bytes + 1;
    const char *scheme = server->certificate ? "https" : "http";
    curl_easy_setopt(handle, CURLOPT_URL, kept_printf("%s://%s%s", scheme, server->address, path));
    curl_easy_setopt(handle, CURLOPT_UNIX_SOCKET_PATH, server->socket_path);
    curl_easy_setopt(handle, CURLOPT_CAINFO, server->certificate);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)(strcmp(method, "HEAD") == 0));
    if (sent.body.bytes) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)sent.body.length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, sent.body.bytes);
    }
}

/* Skips interim replies, such as 100 Continue. */
static const char *final_head(const char *heads) {
    for (const char *next; (next = strstr(heads, "\r\n\r\nHTTP/"));) {
        heads = next + strlen("\r\n\r\n");
    }
    return heads;
}

const char *client_try(const test_daemon *server, request sent, reply *got) {
    CURL *handle = this_threads_handle();
    describe_request(handle, server, sent);
    struct curl_slist *headers = NULL;
    for (const char *const *header = sent.headers; header && *header; header++) {
        headers = curl_slist_append(headers, *header);
    }
    kept_stream head;
    kept_stream body;
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, kept_stream_open(&head));
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, kept_stream_open(&body));

    CURLcode result = curl_easy_perform(handle);
    curl_slist_free_all(headers);
    kept_stream_close(&head);
    kept_stream_close(&body);
    if (result != CURLE_OK) {
        return curl_easy_strerror(result);
    }
    *got = reply_of(final_head(head.bytes), body.bytes);
    return NULL;
}

reply client_send(const test_daemon *server, request sent) {
    reply got = {0};
    const char *failure = client_try(server, sent, &got);
    ck_assert_msg(!failure, "%.200s: %s; the daemon's log: %.3000s", sent.line, failure,
                  daemon_log(server));
    return got;
}

reply client_call(const test_daemon *server, const char *line, const char *json) {
    request sent = {.line = line};
    if (json) {
        sent.body = aabb_text_of(kept_json(json));
    }
    return client_send(server, sent);
}
