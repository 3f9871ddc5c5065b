package io.smelter.source.web;

/** How many records a page has, and a fingerprint by which to know them if they come again. */
record PageRecords(long records, String fingerprint) {}
