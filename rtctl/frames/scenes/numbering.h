/* rtctl/frames/scenes/numbering.h: what the names of a job's files say: each one's frame number, and its sequence. */
#pragma once

#include "rtctl/frames/scenes/scene_list.h"

/* Fills in the list's numbers and sequences.
 *
 * A file's number is the last run of digits in which the names differ, so room_0005_v2 is 5. Unless most files have
 * one, they are counted from 1. Files form a sequence if their paths differ only in digits, or if all have a number
 * and no two the same. */
void numbering_apply(struct scene_list *list);
