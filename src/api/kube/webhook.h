// The server's rules for where a webhook is found. Conversion and admission webhooks share them.
#pragma once

#include "api/kube/findings.h"

void check_webhook_url(Findings *findings, const Field *url);

// A name and namespace, and perhaps a path and port.
void check_webhook_service(Findings *findings, const Field *service);
