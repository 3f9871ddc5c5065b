-- The statements of floor.sql, for PostgreSQL. The benchmark sends the file that a `copy` names, as psql's \copy does.
drop schema if exists bronze, silver, gold cascade;
create schema bronze; create schema silver; create schema gold;
create table bronze.crm_cust_info (cst_id int, cst_key text, cst_firstname text, cst_lastname text, cst_marital_status text, cst_gndr text, cst_create_date date);
copy bronze.crm_cust_info from source_crm/cust_info.csv;
create table bronze.crm_prd_info (prd_id int, prd_key text, prd_nm text, prd_cost int, prd_line text, prd_start_dt date, prd_end_dt date);
copy bronze.crm_prd_info from source_crm/prd_info.csv;
create table bronze.crm_sales_details (sls_ord_num text, sls_prd_key text, sls_cust_id int, sls_order_dt int, sls_ship_dt int, sls_due_dt int, sls_sales int, sls_quantity int, sls_price int);
copy bronze.crm_sales_details from source_crm/sales_details.csv;
create table bronze.erp_cust_az12 (cid text, bdate date, gen text);
copy bronze.erp_cust_az12 from source_erp/cust_az12.csv;
create table bronze.erp_loc_a101 (cid text, cntry text);
copy bronze.erp_loc_a101 from source_erp/loc_a101.csv;
create table bronze.erp_px_cat_g1v2 (id text, cat text, subcat text, maintenance text);
copy bronze.erp_px_cat_g1v2 from source_erp/px_cat_g1v2.csv;
create table silver.crm_cust_info as
  select distinct on (cst_id) cst_id, cst_key, trim(cst_firstname) cst_firstname, trim(cst_lastname) cst_lastname,
    case upper(trim(cst_marital_status)) when 'M' then 'Married' when 'S' then 'Single' else 'n/a' end cst_marital_status,
    case upper(trim(cst_gndr)) when 'M' then 'Male' when 'F' then 'Female' else 'n/a' end cst_gndr, cst_create_date
  from bronze.crm_cust_info where cst_id is not null order by cst_id, cst_create_date desc nulls last;
create table silver.crm_prd_info as
  select prd_id, replace(left(prd_key, 5), '-', '_') cat_id, substr(prd_key, 7) prd_key, prd_nm, prd_cost,
    case upper(trim(prd_line)) when 'M' then 'Mountain' when 'R' then 'Road' when 'S' then 'Other Sales' when 'T' then 'Touring' else 'n/a' end prd_line,
    prd_start_dt, lead(prd_start_dt) over (partition by p.prd_key order by prd_start_dt) - 1 prd_end_dt from bronze.crm_prd_info p;
create function silver.day_of(n int) returns date language sql immutable parallel safe
  return case when n >= 10000000 then make_date(n / 10000, n / 100 % 100, n % 100) end;
create table silver.crm_sales_details as
  select sls_ord_num, sls_prd_key, sls_cust_id, silver.day_of(sls_order_dt) sls_order_dt, silver.day_of(sls_ship_dt) sls_ship_dt, silver.day_of(sls_due_dt) sls_due_dt,
    coalesce(sls_quantity * abs(s.sls_price), s.sls_sales) sls_sales, sls_quantity,
    case when s.sls_price > 0 then s.sls_price else s.sls_sales / nullif(sls_quantity, 0) end sls_price from bronze.crm_sales_details s;
create table silver.erp_cust_az12 as
  select case when cid like 'NAS%' then substr(cid, 4) else cid end cid, case when bdate <= current_date then bdate end bdate,
    case upper(trim(gen)) when 'M' then 'Male' when 'MALE' then 'Male' when 'F' then 'Female' when 'FEMALE' then 'Female' else 'n/a' end gen from bronze.erp_cust_az12;
create table silver.erp_loc_a101 as
  select replace(cid, '-', '') cid, case coalesce(trim(cntry), '') when '' then 'n/a' when 'DE' then 'Germany' when 'US' then 'United States' when 'USA' then 'United States' else trim(cntry) end cntry from bronze.erp_loc_a101;
create table silver.erp_px_cat_g1v2 as table bronze.erp_px_cat_g1v2;
create table gold.dim_customers as
  select row_number() over () customer_key, cst_id customer_id, cst_key customer_number, cst_firstname first_name, cst_lastname last_name, cntry country,
    cst_marital_status marital_status, coalesce(nullif(cst_gndr, 'n/a'), gen, 'n/a') gender, bdate birthdate, cst_create_date create_date
  from silver.crm_cust_info left join silver.erp_cust_az12 e on e.cid = cst_key left join silver.erp_loc_a101 l on l.cid = cst_key;
create table gold.dim_products as
  select row_number() over () product_key, prd_id product_id, prd_key product_number, prd_nm product_name, cat_id category_id, cat category, subcat subcategory,
    maintenance, prd_cost as cost, prd_line product_line, prd_start_dt start_date
  from silver.crm_prd_info left join silver.erp_px_cat_g1v2 on id = cat_id where prd_end_dt is null;
create table gold.fact_sales as
  select sls_ord_num order_number, coalesce(product_key, -1) product_key, coalesce(customer_key, -1) customer_key, sls_prd_key product_number, sls_cust_id customer_id,
    sls_order_dt order_date, sls_ship_dt shipping_date, sls_due_dt due_date, sls_sales sales_amount, sls_quantity quantity, sls_price price
  from silver.crm_sales_details left join gold.dim_products on product_number = sls_prd_key left join gold.dim_customers on customer_id = sls_cust_id;
