package io.smelter.warehouse;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;

/** Another process holds the embedded warehouse's file. */
public final class WarehouseInUse extends Failure {
    public WarehouseInUse(Message message, Throwable cause) {
        super(new CodedMessage(ErrorCode.WAREHOUSE_IN_USE, message), cause);
    }
}
