declare void @register()
