// The files that no build uses: which are manifests, which are SiteConfigs, and which are to be left alone.
#pragma once

#include "app/check/deployments.h"

void loose_files_add(Deployments *deployments, const Survey *survey, const StrList *paths);
