from django.contrib import admin

from .models import Order


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("item", "customer", "cancelled")
    list_filter = ("cancelled",)
    search_fields = ("item",)
