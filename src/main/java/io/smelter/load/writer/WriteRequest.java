package io.smelter.load.writer;

import io.smelter.load.context.StepReport;
import io.smelter.load.plan.ReadPlan;
import io.smelter.source.store.FileSet;

/**
 * What one run asks of a table's writer.
 *
 * @param files the source's files, as they were listed for the plan
 * @param inputsChanged whether anything that the table depends on may differ from its last load
 */
public record WriteRequest(long runId, ReadPlan plan, FileSet files, boolean inputsChanged, StepReport report) {}
