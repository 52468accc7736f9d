import os
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError
from shop.models import Order


class Command(BaseCommand):
    help = "Makes the accounts customer and manager, with the password in PASSWORD, and orders."

    def handle(self, *arguments: Any, **options: Any) -> None:
        if not (password := os.environ.get("PASSWORD")):
            raise CommandError("Set PASSWORD to the password that the two accounts are to have.")
        if User.objects.filter(username__in=["customer", "manager"]).exists():
            raise CommandError("The accounts exist. To start again, delete shop.db and migrate.")
        customer = User.objects.create_user("customer", password=password)
        manager = User.objects.create_superuser("manager", password=password)
        Order.objects.create(customer=customer, item="Kettle", shipped=True)
        Order.objects.create(customer=customer, item="Teapot")
        Order.objects.create(customer=customer, item="Six cups")
        Order.objects.create(customer=manager, item="Tray")
