// What a program does with the result of a call.
#pragma once

enum use {
  USE_DROPPED,     // proved: it goes on in the same way as after a success
  USE_USED,        // it goes on in another way
  USE_UNKNOWN,     // its code is at hand, and neither could be shown
  USE_NO_EVIDENCE, // the code that gets the result is not at hand, which is a gap and allows no verdict
};
