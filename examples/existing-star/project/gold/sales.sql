/*---
target: dbo.FactSales
---*/
-- Outer joins: a sale of an unknown store or title is then rejected, where an inner join would drop it unseen.
select
    [StoreKey] = ds.StoreKey,
    [TitleKey] = dt.TitleKey,
    [DateKey] = dbo.fDateKey(s.SoldOn),
    [Quantity] = s.Quantity,
    [Amount] = s.Quantity * t.Price
from shop.Sales s
left join shop.Titles t on t.TitleId = s.TitleId
left join dbo.DimStores ds on ds.StoreId = s.StoreId
left join dbo.DimTitles dt on dt.TitleId = s.TitleId;
