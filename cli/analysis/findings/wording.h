#pragma once

#include "cli/text.h"

#define format_bytes(bytes) g_strdup(bytes_text(bytes))
