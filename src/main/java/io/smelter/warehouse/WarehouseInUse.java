package io.smelter.warehouse;

/** Another process holds the embedded warehouse's file. */
public final class WarehouseInUse extends Failure {
    WarehouseInUse(String sentence, Throwable cause) {
        super(sentence, cause);
    }
}
