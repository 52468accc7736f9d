from django.conf import settings
from django.db import models


class Order(models.Model):
    customer = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    item = models.CharField(max_length=100)
    cancelled = models.BooleanField(default=False)
    shipped = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.item)

    @property
    def status(self) -> str:
        return "cancelled" if self.cancelled else "shipped" if self.shipped else "open"
