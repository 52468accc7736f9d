from django.contrib.auth.mixins import LoginRequiredMixin
from django.db.models import QuerySet
from django.views.generic import ListView

from .models import Order
from .script import model as script


class Home(LoginRequiredMixin, ListView):
    template_name = "home.html"
    extra_context = {"suggestions": "\n".join(script.questions)}  # noqa: RUF012 (as Django has it)

    def get_queryset(self) -> QuerySet:
        return Order.objects.filter(customer=self.request.user).order_by("id")
