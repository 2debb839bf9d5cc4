// What the generator and the converter leave behind: files under a folder, and the document for a site that failed.
#pragma once

#include "render/site/site.h"

typedef struct {
    Str name;  // relative to the output folder
    Str text;
    const Node *origin;  // what gave it that name
} SiteFile;

typedef VEC(SiteFile) SiteFileList;

// One for each resource, named as -outPath names them.
bool site_resource_files(Render *render, const Site *site, SiteFileList *files);

// Writes nothing if any name would lead out of the folder, or onto a file that the run read.
bool site_files_write(Render *render, Str folder, const SiteFileList *files);

// The SiteConfig's text with a key `siteConfigError`, so that the hub refuses this one object. `document` is the
// text's tree, if it has one.
void site_write_error(Buf *out, Str text, const Node *document, Str message);
