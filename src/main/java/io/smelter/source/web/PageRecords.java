package io.smelter.source.web;

/** The number of records in a page, and a fingerprint that reveals a repeated page. */
record PageRecords(long records, String fingerprint) {}
