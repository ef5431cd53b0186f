/* What the database's earlier studies of the same fabric have to offer a new one. */
#pragma once

#include "tuner/study/study.h"

/* Sets the starts of a study that has its scenario, and is yet to be added: the advice of
 * the newest few, and then by turns their best unlike trials. The study's warnings say if there are none, and
 * name any study that could not be read. */
status gather_warm_starts(study *self, const char *db_path, warm_starts *starts, message *why);
