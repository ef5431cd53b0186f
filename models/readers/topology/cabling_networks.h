/* Servers are often cabled to a front-end network as well, whose switches are not joined to the fabric. A
 * fabric may itself have planes or rails that are not joined, but those are built alike. */
#pragma once

#include "models/readers/topology/cabling.h"

/* Once roles are told, and ends know their devices. */
status cabling_drop_front_ends(cabling *cabled, message *why);
