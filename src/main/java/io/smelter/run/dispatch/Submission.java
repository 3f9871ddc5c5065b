package io.smelter.run.dispatch;

/** The run that a request has led to. It is not new if an earlier request had the same idempotency key. */
public record Submission(long runId, boolean isNew) {}
