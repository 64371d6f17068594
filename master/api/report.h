/* master/api/report.h: what is in memory, as the JSON of master/api/control.h. The caller deletes it. */
#pragma once

#include "master/jobs/job.h"

/* With empty lists of images and warnings, which are in the store. */
cJSON *report_job(const struct master *master, const struct job *job);
/* Those of this name, or all for NULL. */
cJSON *report_workers(const struct master *master, const char *name);
cJSON *report_farm(const struct master *master);
struct master_metrics report_metrics(const struct master *master);
