/*---
target: dbo.DimStores
key: [StoreId]
---*/
select * from dbo.vEtlDimStores;
