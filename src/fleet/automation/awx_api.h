// Requests to AWX or Ansible Automation Platform.
#pragma once

#include "core/doc/node.h"
#include "core/sys/http.h"

typedef struct {
    Arena *arena;
    HttpClient *http;
    Str host;  // with its scheme
    Str authorization, organization;
    HttpRoute route;
    HttpResponse response;  // the latest
} Awx;

// From the Secret that the AWX operator would use. `authority` is optional, and the Secret's own ca.crt comes first.
MUST_USE bool awx_from_secret(Awx *awx, const Node *secret, Str authority, Error *err);

// A GET, or with a body a POST. `path` starts with a slash. NULL unless the answer is a success, with AWX's own words.
const Node *awx_request(Awx *awx, Str path, const Node *body, Error *err);

// The results of every page.
MUST_USE bool awx_list(Awx *awx, Str path, NodeList *results, Error *err);

typedef struct {
    Str base;  // where the API is
    Str path;  // of the template, ending in a slash
    Str jobs;  // of the list of what it has launched
    bool takes_variables;
} AwxTemplate;

MUST_USE bool awx_find_template(Awx *awx, Str name, bool is_workflow, AwxTemplate *template, Error *err);
