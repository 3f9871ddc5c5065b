/*---
write: script
produces: [dbo.DailyTotals]
# Smelter does not look inside a procedure.
depends_on: [gold.sales]
# The procedure catches its errors, and only prints them.
fail_on_message: ^ERROR
---*/
exec dbo.pEtlDailyTotals @BatchDate = @batch_date;
