package io.smelter.warehouse;

import io.smelter.error.Failure;

/** Another process holds the embedded warehouse's file. */
public final class WarehouseInUse extends Failure {
    public WarehouseInUse(String sentence, Throwable cause) {
        super(sentence, cause);
    }
}
